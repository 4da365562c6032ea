import type { Staff } from "../../model/roles";
import type { Mode } from "../../store/installation";
import { administrationFeature } from "../features/administration";
import { auditFeature } from "../features/audit";
import { caseworkFeature } from "../features/casework";
import { partnersFeature } from "../features/partners";
import { queueFeature } from "../features/queue";
import { reconciliationFeature } from "../features/reconciliation";
import { supportFeature } from "../features/support";
import type { Outcome } from "./entry";
import type { Download } from "./export";
import { overview } from "./overview";
import { pulse } from "./pulse";
import { breakProvider, healProviders, placeSandboxOrder, sandbox } from "./sandbox";
import type { SignIns } from "./sign-ins";

export type { Page } from "../../store/reads/paging";
export type { Outcome, Problem } from "./entry";

/** Each is served at /data/NAME, so none may change anything. */
export const VIEWS = {
  pulse,
  overview,
  sandbox,
  ...queueFeature.views,
  ...caseworkFeature.views,
  ...supportFeature.views,
  ...partnersFeature.views,
  ...reconciliationFeature.views,
  ...auditFeature.views,
  ...administrationFeature.views,
};

export const ACTIONS = {
  placeSandboxOrder,
  breakProvider,
  healProviders,
  ...queueFeature.actions,
  ...caseworkFeature.actions,
  ...supportFeature.actions,
  ...partnersFeature.actions,
  ...reconciliationFeature.actions,
  ...auditFeature.actions,
  ...administrationFeature.actions,
};

export type ViewName = keyof typeof VIEWS;
export type ActionName = keyof typeof ACTIONS;
type ExportsOf<One> = One extends { exports: infer Exports } ? keyof Exports : never;
export type ExportName = ExportsOf<
  | typeof queueFeature
  | typeof caseworkFeature
  | typeof supportFeature
  | typeof partnersFeature
  | typeof reconciliationFeature
  | typeof auditFeature
  | typeof administrationFeature
>;
export type ViewData<Name extends ViewName> = Awaited<ReturnType<(typeof VIEWS)[Name]["handle"]>>;
export type ActionData<Name extends ActionName> = Awaited<ReturnType<(typeof ACTIONS)[Name]["handle"]>>;

/** All that pages can reach of the running process. It checks the role and masks before anything leaves. */
export interface Desk extends SignIns {
  mode: Mode;
  views: ViewName[];
  read<Name extends ViewName>(name: Name, staff: Staff, params: unknown): Promise<Outcome<ViewData<Name>>>;
  run<Name extends ActionName>(name: Name, staff: Staff, input: unknown): Promise<Outcome<ActionData<Name>>>;
  download(name: string, staff: Staff, params: unknown): Promise<Outcome<Download>>;
}

declare global {
  var onceoverDesk: Desk | undefined;
}
