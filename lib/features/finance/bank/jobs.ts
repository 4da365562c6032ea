import type { Jobs } from "../../../engine/worker";
import type { Context } from "../../context";
import { MATCH_BANK_TASK } from "../../reconciliation/index";
import { matchBankLines } from "./match";

export function bankJobs({ db }: Context): Jobs {
  return {
    tasks: { [MATCH_BANK_TASK]: () => db.prisma.$transaction(matchBankLines) },
    // In case a process died between storing a payment and matching it.
    crontab: [`*/10 * * * * ${MATCH_BANK_TASK} ?max=1`],
  };
}
