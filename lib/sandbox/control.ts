import { createHmac } from "node:crypto";
import { request } from "undici";
import type { Alteration, Command, CommandInput, CommandResults, Fault, Filter } from "./commands";
import { type Accounts, PROVIDER_NAMES, type ProviderName, STAND_INS } from "./stand-ins";

type Result<C extends Command> = Promise<CommandResults[C]>;

/** A `target` is our reference or the provider's own id. A command that cannot apply rejects with the reason. */
export interface SandboxControl {
  /** All of the books, or those under one reference. `limit` keeps the newest rows; totals still count every one. */
  books(reference?: string, limit?: number): Result<"books">;
  /** The latest requests received, oldest first. */
  requests(filter?: CommandInput<"requests">): Result<"requests">;
  faults(): Result<"faults">;
  setFault(fault: Fault): Result<"setFault">;
  /** Clears one fault or all. The requests that they hold carry on. */
  clearFaults(id?: number): Result<"clearFaults">;
  /** Resolves once a `hang_before` or `hang_after` fault holds a matching request. */
  waitForHeld(filter?: CommandInput<"waitForHeld">): Result<"waitForHeld">;
  /** Lets held requests carry on, even if their sender has gone, or with `discard` drops them. Gives their number. */
  releaseHeld(filter?: Filter & { discard?: boolean }): Result<"releaseHeld">;
  /** Gives the sandbox's new time. */
  advanceClock(ms: number): Result<"advanceClock">;
  /** Ends the trouble that a named rate or card gives one order, or every order so far. */
  heal(reference?: string): Result<"heal">;
  /** Settles points that a provider's documents leave open. What is not named stays as it is. Gives them all. */
  assume(provider: ProviderName, points?: Record<string, unknown>): Result<"assume">;
  expireHold(target: string): Result<"expireHold">;
  /**
   * The guest passes or fails 3-D Secure. Where the provider has a second server step, nothing changes until it is sent
   * the `details` that this gives, as the browser would.
   */
  authenticate(target: string, passes: boolean): Result<"authenticate">;
  /** The card scheme rejects a capture that had succeeded. */
  failCapture(target: string): Result<"failCapture">;
  /** Fails the refund with this id, or the payment's newest that has not failed. */
  failRefund(target: string): Result<"failRefund">;
  refundInDashboard(target: string, amount?: number): Result<"refundInDashboard">;
  /** Opens a chargeback, or with `inquiry` a question from the card's issuer. By default it is for the whole charge. */
  dispute(target: string, amount?: number, options?: { inquiry?: boolean }): Result<"dispute">;
  /** The newest open dispute gets our evidence, or grows from an inquiry into a chargeback. */
  updateDispute(target: string, step: "answered" | "escalated"): Result<"updateDispute">;
  /** Ends the newest open dispute. */
  closeDispute(target: string, outcome: "won" | "lost"): Result<"closeDispute">;
  /** Each provider's events go to `/webhooks/<provider>` there, those that have been waiting included. */
  sendEventsTo(baseUrl: string): Result<"sendEventsTo">;
  /** Makes events late, doubled, reversed or held back. What is not named stays as it is. Gives all four. */
  disturbEvents(changes?: CommandInput<"disturbEvents">): Result<"disturbEvents">;
  /** The latest events, oldest first. */
  events(reference?: string): Result<"events">;
  /** Sends those events again, in a random order. Gives their number. */
  replayEvents(reference?: string): Result<"replayEvents">;
  /** Sets one room's cost in minor units, or sells the rate out. `{}` restores it. */
  changeRate(rateId: string, change: { amount?: number; soldOut?: boolean }): Result<"changeRate">;
  cancelByHotel(target: string): Result<"cancelByHotel">;
  revealBooking(target: string): Result<"revealBooking">;
  /** Books `rateId` under the reference or, without one, copies the reference's newest booking. */
  addBooking(reference: string, rateId?: string): Result<"addBooking">;
  alterCost(target: string, amount: number): Result<"alterCost">;
  /**
   * The supplier changes its own record, and tells nobody unless it sends events. The cost stays. `confirmed` reinstates whatever was cancelled,
   * and cancelling the last room cancels the booking.
   */
  alterBooking(target: string, changes: Alteration): Result<"alterBooking">;
  /** Gives the providers another shop's month of orders, once. Says what was planted there, and gives its export. */
  openShop(): Result<"openShop">;
  /** Pays out at once all that is not yet paid out, with any mistakes that are asked for. */
  payOut(options?: CommandInput<"payOut">): Result<"payOut">;
  /** The money goes back to the provider, and into its next payout. Unless `arrived` is false, the bank shows it come and go. */
  failPayout(id: string, options?: { arrived?: boolean }): Result<"failPayout">;
  /** Oldest first. */
  payouts(): Result<"payouts">;
  /** The provider's own report, of one payout or of all. */
  payoutReport(provider: ProviderName, id?: string): Result<"payoutReport">;
  /** The statement of the account that receives the payouts in one currency, by default euros. */
  bankFile(currency?: string): Result<"bankFile">;
}

export function sandboxControl(url: string, token: string): SandboxControl {
  async function send<C extends Command>(command: C, input: CommandInput<C>): Result<C> {
    const { statusCode, body } = await request(`${url}/control/${command}`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(input),
      // A kept connection would fail the first command after the sandbox restarts.
      reset: true,
    });
    if (statusCode !== 200) throw new Error(`The sandbox refused ${command}: ${await body.text()}`);
    return (await body.json()) as CommandResults[C];
  }

  return {
    books: (reference, limit) => send("books", { reference, limit }),
    requests: (filter = {}) => send("requests", filter),
    faults: () => send("faults", {}),
    setFault: (fault) => send("setFault", fault),
    clearFaults: (id) => send("clearFaults", { id }),
    waitForHeld: (filter = {}) => send("waitForHeld", filter),
    releaseHeld: (filter = {}) => send("releaseHeld", filter),
    advanceClock: (ms) => send("advanceClock", { ms }),
    heal: (reference) => send("heal", { reference }),
    assume: (provider, points = {}) => send("assume", { provider, points }),
    expireHold: (target) => send("expireHold", { target }),
    authenticate: (target, passes) => send("authenticate", { target, passes }),
    failCapture: (target) => send("failCapture", { target }),
    failRefund: (target) => send("failRefund", { target }),
    refundInDashboard: (target, amount) => send("refundInDashboard", { target, amount }),
    dispute: (target, amount, options) => send("dispute", { target, amount, ...options }),
    updateDispute: (target, step) => send("updateDispute", { target, step }),
    closeDispute: (target, outcome) => send("closeDispute", { target, outcome }),
    sendEventsTo: (baseUrl) => send("sendEventsTo", { baseUrl }),
    disturbEvents: (changes = {}) => send("disturbEvents", changes),
    events: (reference) => send("events", { reference }),
    replayEvents: (reference) => send("replayEvents", { reference }),
    changeRate: (rateId, change) => send("changeRate", { rateId, ...change }),
    cancelByHotel: (target) => send("cancelByHotel", { target }),
    revealBooking: (target) => send("revealBooking", { target }),
    addBooking: (reference, rateId) => send("addBooking", { reference, rateId }),
    alterCost: (target, amount) => send("alterCost", { target, amount }),
    alterBooking: (target, changes) => send("alterBooking", { target, ...changes }),
    openShop: () => send("openShop", {}),
    payOut: (options = {}) => send("payOut", options),
    failPayout: (id, options) => send("failPayout", { id, ...options }),
    payouts: () => send("payouts", {}),
    payoutReport: (provider, id) => send("payoutReport", { provider, id }),
    bankFile: (currency) => send("bankFile", { currency }),
  };
}

/** For a checkout that names none. */
export const DEFAULT_SUPPLIER = "hotelbeds";

export interface SandboxAccess extends Accounts {
  url: string;
  token: string;
  control: SandboxControl;
}

/** The providers' credentials derive from the token, so a process needs only these two to share a sandbox. */
export function sandboxAccess(url: string, token: string): SandboxAccess {
  const derive = (purpose: string): string => createHmac("sha256", token).update(purpose).digest("hex").slice(0, 32);
  const accounts = Object.fromEntries(PROVIDER_NAMES.map((name) => [name, STAND_INS[name].account(url, derive)]));
  return { ...(accounts as Accounts), url, token, control: sandboxControl(url, token) };
}

/** The variables that point the connectors at this sandbox. */
export function sandboxAccounts(accounts: Accounts): Record<string, string> {
  const variablesOf = <Name extends ProviderName>(name: Name): [string, string][] =>
    Object.entries(STAND_INS[name].variables(accounts[name]));
  return Object.fromEntries(PROVIDER_NAMES.flatMap(variablesOf));
}
