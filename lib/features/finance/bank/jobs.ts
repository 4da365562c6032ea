import type { Jobs } from "../../../engine/worker";
import type { Context } from "../../context";
import { STATEMENT_COMPARED } from "../../reconciliation/index";
import { matchBankLines } from "./match";

export function bankJobs({ db }: Context): Jobs {
  return { tasks: { [STATEMENT_COMPARED]: () => db.prisma.$transaction(matchBankLines) } };
}
