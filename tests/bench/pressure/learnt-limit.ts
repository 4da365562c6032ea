import { saleAtLimit } from "./rate-limit";

export function run() {
  return saleAtLimit("limit learnt, three busy servers", 3, {});
}
