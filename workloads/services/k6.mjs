// The load of load.py from k6: PORT=8080 RATE=40 SECS=20 k6 run --out json=k6.json k6.mjs
/* global __ENV */
import http from "k6/http";

export const options = {
  scenarios: {
    open: {
      executor: "constant-arrival-rate",
      rate: Number(__ENV.RATE),
      duration: `${__ENV.SECS}s`,
      preAllocatedVUs: 80,
    },
  },
};

export default () => http.get(`http://127.0.0.1:${__ENV.PORT}/item`);
