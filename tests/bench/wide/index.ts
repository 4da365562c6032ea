import { type Parts, runParts } from "./parts";

export interface Options {
  orders: number;
  whole: boolean;
}

const PARTS: Parts<Options> = {
  checkout: () => import("./checkout"),
  actions: () => import("./actions"),
  batch: () => import("./batch"),
  "stripe-events": () => import("./stripe-events"),
  deliveries: () => import("./deliveries"),
  exports: () => import("./exports"),
  audit: () => import("./audit"),
  duplicates: () => import("./duplicates"),
  "start-up": () => import("./start-up"),
  overload: () => import("./overload"),
};

export function run(names: string[], options: Options) {
  return runParts(PARTS, names, options);
}
