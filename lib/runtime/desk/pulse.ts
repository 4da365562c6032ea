import { z } from "zod";
import type { Staff } from "../../model/roles";
import type { Mode } from "../../store/installation";
import { countOpenCases } from "../../store/reads/case-counts";
import { countWorkers } from "../../store/reads/totals";
import type { Entry } from "./entry";

export interface Pulse {
  staff: Staff;
  mode: Mode;
  workers: number;
  needPerson: number;
}

/** What the frame around every page shows. */
export const pulse: Entry<unknown, Pulse> = {
  permission: "read",
  input: z.unknown(),
  async handle({ db, engine, installation }, staff): Promise<Pulse> {
    const [workers, counts] = await Promise.all([
      countWorkers(db),
      countOpenCases(db, { userId: staff.id, now: engine.now() }, ["person"]),
    ]);
    return { staff, mode: installation.mode, workers, needPerson: counts.person };
  },
};
