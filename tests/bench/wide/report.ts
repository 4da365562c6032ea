import { quantile } from "../checkout/load";

const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export function figure(value: number) {
  return THREE_DIGITS.format(value);
}

export function report(label: string, ...figures: string[]) {
  console.log(`  ${label.padEnd(38)}${figures.join(", ")}`);
}

export function latency(timesMs: number[]) {
  return `median ${figure(quantile(timesMs, 0.5))} ms, p99 ${figure(quantile(timesMs, 0.99))} ms`;
}

export function cpu({ serverCpuMs, databaseCpuMs }: { serverCpuMs: number; databaseCpuMs: number }) {
  return `CPU each ${figure(serverCpuMs)} ms server + ${figure(databaseCpuMs)} ms PostgreSQL`;
}

export function rate({ perSecond }: { perSecond: number }) {
  return `${figure(perSecond)} a second`;
}

export function against(floorName: string, ours: number, floor: number, unit: string) {
  return `${figure(ours / floor)}× ${floorName} (${figure(floor)} ${unit})`;
}
