import type { Staff } from "../../model/roles";
import type { Mode } from "../../store/installation";
import { act } from "./act";
import { audit } from "./audit";
import type { Outcome } from "./entry";
import { key } from "./key";
import { keys } from "./keys";
import { order } from "./order";
import { orders } from "./orders";
import { overview } from "./overview";
import { reveal } from "./privacy";
import { pulse } from "./pulse";
import { queue } from "./queue";
import { breakProvider, healProviders, placeSandboxOrder, sandbox } from "./sandbox";
import type { SignIns } from "./sign-ins";

export type { Page } from "../../store/reads/paging";
export type { Outcome, Problem } from "./entry";

/** Each is served at /data/NAME, so none may change anything. */
export const VIEWS = { pulse, overview, orders, order, keys, key, queue, audit, sandbox };

export const ACTIONS = { act, reveal, placeSandboxOrder, breakProvider, healProviders };

export type ViewName = keyof typeof VIEWS;
export type ActionName = keyof typeof ACTIONS;
export type ViewData<Name extends ViewName> = Awaited<ReturnType<(typeof VIEWS)[Name]["handle"]>>;
export type ActionData<Name extends ActionName> = Awaited<ReturnType<(typeof ACTIONS)[Name]["handle"]>>;

/** All that pages can reach of the running process. It checks the role and masks before anything leaves. */
export interface Desk extends SignIns {
  mode: Mode;
  views: ViewName[];
  read<Name extends ViewName>(name: Name, staff: Staff, params: unknown): Promise<Outcome<ViewData<Name>>>;
  run<Name extends ActionName>(name: Name, staff: Staff, input: unknown): Promise<Outcome<ActionData<Name>>>;
}

declare global {
  var onceoverDesk: Desk | undefined;
}
