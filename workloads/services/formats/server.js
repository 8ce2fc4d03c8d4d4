// Answers on port 18080 after 300 ms, and logs each request in three formats.
const { appendFileSync, createWriteStream, writeFileSync } = require("node:fs");
const { SpanKind } = require("@opentelemetry/api");
const { JsonTraceSerializer } = require("@opentelemetry/otlp-transformer");
const { BasicTracerProvider } = require("@opentelemetry/sdk-trace-base");
const pino = require("pino-http")({ base: null }, createWriteStream("pino.json"));

const tracer = new BasicTracerProvider().getTracer("server");
writeFileSync("server.csv", "start,end\n");

require("node:http")
  .createServer((request, response) => {
    const start = Date.now();
    const span = tracer.startSpan("GET /users/{id}", { kind: SpanKind.SERVER });
    pino(request, response);
    setTimeout(() => {
      response.end("ok");
      span.end();
      const batch = Buffer.from(JsonTraceSerializer.serializeRequest([span]));
      appendFileSync("otlp.json", `${batch}\n`);
      appendFileSync("server.csv", `${start},${Date.now()}\n`);
    }, 300);
  })
  .listen(18080, "127.0.0.1");
