import { readFileSync } from "node:fs";

/** Milliseconds of CPU that these processes and their children have used, at Linux's 100 ticks a second. */
export function cpuMs(pids: number[]): number {
  return pids.reduce((sum, pid) => {
    try {
      const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
      const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean).map(Number);
      return sum + fields.slice(11, 15).reduce((ticks, field) => ticks + Number(field) * 10, 0) + cpuMs(children);
    } catch {
      return sum;
    }
  }, 0);
}

/** Now, or with `VmHWM` the most so far. */
export function residentMb(pid: number, field: "VmRSS" | "VmHWM" = "VmRSS"): number {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}
