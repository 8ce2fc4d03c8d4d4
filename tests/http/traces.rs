use crate::common::*;
#[test]
fn smoke() {
    let server = Server::start();
    let id = server.upload("v8/node20-nvp.log.gz");
    server.json(&format!("/api/traces/{id}/mmu?include=stw"));
}
