#!/bin/bash
# Sends four requests from k6 through Traefik, Caddy and nginx to server.js, and keeps the log of
# each in the current folder. Then hey sends three more. server.js needs its npm packages.
set -eu
here=$(dirname "$(realpath "$0")")
trap 'kill $(jobs -p)' EXIT
mkdir logs && cd logs

cat >nginx.conf <<'END'
daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  log_format timed '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent '
                   '"$http_referer" "$http_user_agent" $msec $request_time';
  log_format json escape=json '{"msec":"$msec","uri":"$uri","request_time":$request_time}';
  access_log nginx.log timed; access_log nginx.json json;
  server { listen 127.0.0.1:18081; location / { proxy_pass http://127.0.0.1:18080; } }
}
END
cat >Caddyfile <<'END'
{
  admin off
}
http://127.0.0.1:18082 {
  bind 127.0.0.1
  log {
    output file caddy.json
  }
  reverse_proxy 127.0.0.1:18081
}
END
cat >routes.yml <<'END'
http:
  routers: { all: { rule: "PathPrefix(`/`)", service: caddy } }
  services: { caddy: { loadBalancer: { passHostHeader: false, servers: [url: "http://127.0.0.1:18082"] } } }
END
cat >k6.js <<'END'
import http from "k6/http";
export default () => http.get(`http://127.0.0.1:18083/users/${__ITER}`);
END

node "$here/server.js" &
nginx -e stderr -p . -c nginx.conf &
XDG_CONFIG_HOME=$PWD XDG_DATA_HOME=$PWD caddy run &
traefik --global.checkNewVersion=false --global.sendAnonymousUsage=false \
    --entryPoints.web.address=127.0.0.1:18083 --providers.file.filename=routes.yml \
    --accessLog.format=json --accessLog.filePath=traefik.json &
sleep 8
k6 run --no-usage-report --address= --quiet --iterations 4 --out csv=k6.csv --out json=k6.json k6.js
sleep 1
cp ./*.json ./*.csv nginx.log ..
hey -n 3 -c 1 -o csv http://127.0.0.1:18080/ >../hey.csv
