import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../../lib/cli/bootstrap/build.js";
import { temporaryFolder } from "../../support/folders";
import { ensurePromtool } from "../../support/promtool";

const read = (name: string) => readFileSync(join(ROOT, "docs", name), "utf8");
const RULES_FILE = join(ROOT, "docs/alert-rules.yml");
const RULES = read("alert-rules.yml")
  .split("- alert: ")
  .slice(1)
  .map((text) => ({ name: `${text.split("\n")[0]}`, link: /runbook_url: (\S+)/.exec(text)?.[1] }));

/** One sample a minute, for half an hour. A bare name is `onceover_…` of the first process. */
type Series = Record<string, string>;
const stays = (value: number | string) => `${value} `.repeat(31).trim();
const rises = (perMinute: number) => `0+${perMinute}x30`;
const justNow = (usual: number, value: number) => `${`${usual} `.repeat(30)}${value}`;
const SECOND = 'instance="b"';

const calls = (outcome: string) => `provider_calls_total{provider="beds",outcome="${outcome}"}`;
const THROTTLED = 'provider_throttled_total{provider="beds"}';
const bucket = (le: string) => `provider_call_duration_seconds_bucket{provider="beds",le="${le}"}`;
const requests = (status: number) => `http_request_duration_seconds_count{status="${status}"}`;
const refusals = (reason: string) => `refusals_total{reason="${reason}"}`;
const events = (outcome: string) => `oldest_unapplied_event_age_seconds{outcome="${outcome}"}`;
const twice = (name: string, values: string) => ({ [name]: values, [`${name}{${SECOND}}`]: values });

/** For each alert, what makes it fire, and what comes close and must not. No other alert may fire for either. */
const CASES: Record<string, { fires: Series[]; quiet: Series[] }> = {
  OnceoverDown: { fires: [{ up: stays(0) }, { up: "1 stale" }], quiet: [{ up: justNow(1, 0) }] },
  OnceoverDatabaseAway: { fires: [{ database_up: stays(0) }], quiet: [{ database_up: justNow(1, 0) }] },
  OnceoverNoWorker: {
    fires: [{ worker_heartbeat_age_seconds: stays("Inf") }],
    quiet: [{ worker_heartbeat_age_seconds: stays(1) }],
  },
  OnceoverOrdersOverdue: { fires: [{ overdue_seconds: rises(60) }], quiet: [twice("overdue_seconds", stays(40))] },
  OnceoverProviderFailing: {
    fires: [{ [calls("unknown")]: rises(2), [calls("succeeded")]: rises(10) }],
    quiet: [
      { [calls("unknown")]: rises(2), [calls("succeeded")]: rises(100) },
      { [calls("unsent")]: rises(0.2) },
      { [calls("refused")]: rises(50) },
    ],
  },
  OnceoverProviderSlow: {
    fires: [{ [bucket("20")]: rises(8), [bucket("30")]: rises(10), [bucket("+Inf")]: rises(10) }],
    quiet: [{ [bucket("20")]: rises(99), [bucket("30")]: rises(100), [bucket("+Inf")]: rises(100) }],
  },
  OnceoverRequestsFailing: {
    fires: [{ [requests(500)]: rises(1) }],
    quiet: [{ [requests(500)]: stays(3), [requests(503)]: rises(9) }],
  },
  OnceoverUnknownOutcomes: { fires: [{ unknown_outcomes: stays(5) }], quiet: [twice("unknown_outcomes", stays(4))] },
  OnceoverCaseWaiting: {
    fires: [{ oldest_case_age_seconds: stays(15_000) }],
    quiet: [twice("oldest_case_age_seconds", stays(14_000))],
  },
  OnceoverRestored: { fires: [{ open_restores: justNow(0, 1) }], quiet: [{ open_restores: justNow(1, 0) }] },
  OnceoverAtCapacity: {
    fires: [{ [refusals("capacity_checkouts")]: rises(30) }],
    // A burst that is over in a minute.
    quiet: [{ [refusals("capacity_reads")]: "0+0x26 900+0x3" }, { [refusals("rate_limited")]: rises(30) }],
  },
  OnceoverPartnerLimited: {
    fires: [{ [refusals("partner_share")]: rises(90) }, { [refusals("rate_limited")]: rises(90) }],
    quiet: [{ [refusals("partner_share")]: rises(30) }],
  },
  OnceoverProviderBusy: {
    fires: [{ [refusals("provider_busy")]: rises(30) }],
    quiet: [{ [refusals("provider_busy")]: rises(1) }],
  },
  OnceoverProviderTripped: { fires: [{ provider_tripped: stays(1) }], quiet: [{ provider_tripped: justNow(0, 1) }] },
  OnceoverProviderThrottling: {
    fires: [{ [THROTTLED]: rises(7), [calls("unsent")]: rises(7), [calls("succeeded")]: rises(93) }],
    quiet: [{ [THROTTLED]: rises(3), [calls("unsent")]: rises(3), [calls("succeeded")]: rises(97) }],
  },
  OnceoverProviderQuotaLow: {
    fires: [{ provider_quota_left_ratio: stays(0.4) }],
    quiet: [{ provider_quota_left_ratio: stays(0.5) }],
  },
  OnceoverCallsHanging: {
    fires: [{ cards_on_hanging_calls: stays(5) }],
    quiet: [twice("cards_on_hanging_calls", stays(4)), { cards_on_hanging_calls: justNow(0, 50) }],
  },
  OnceoverScheduleStopped: {
    fires: [{ schedule_age_seconds: rises(60) }],
    // After a long stop, the first minute of the schedule is up to a minute away.
    quiet: [{ schedule_age_seconds: stays(70) }, { schedule_age_seconds: "_x29 1800 1860" }],
  },
  OnceoverClockWrong: {
    fires: [{ clock_offset_seconds: stays(3600) }, { clock_offset_seconds: stays(-31) }],
    quiet: [{ clock_offset_seconds: stays(-2) }],
  },
  OnceoverWebhooksOverdue: {
    fires: [{ webhook_overdue_seconds: rises(60) }],
    quiet: [{ webhook_overdue_seconds: stays(20) }],
  },
  OnceoverWebhookBacklog: {
    fires: [{ oldest_webhook_age_seconds: stays(4000) }, { webhooks_pending: stays(1000) }],
    quiet: [{ oldest_webhook_age_seconds: stays(2200), ...twice("webhooks_pending", stays(600)) }],
  },
  OnceoverEventsUnapplied: { fires: [{ [events("waiting")]: rises(60) }], quiet: [{ [events("waiting")]: stays(5) }] },
  OnceoverEventsParked: { fires: [{ [events("parked")]: stays(4000) }], quiet: [{ [events("parked")]: rises(60) }] },
};

function promtoolTest(name: string, series: Series, firing: string[]) {
  return {
    name,
    interval: "1m",
    input_series: Object.entries({ up: stays(1), ...series }).map(([selector, values]) => {
      const [metric, labels] = selector.split(/[{}]/);
      const all = ['job="onceover"', labels ?? [], labels === SECOND ? [] : 'instance="a"'].flat();
      return { series: `${metric === "up" ? "" : "onceover_"}${metric}{${all}}`, values };
    }),
    promql_expr_test: [
      {
        expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
        eval_time: "30m",
        exp_samples: firing.map((alert) => ({ labels: `{alertname="${alert}"}`, value: 1 })),
      },
    ],
  };
}

test("promtool accepts the rules, and each alert fires when it should and only then", async () => {
  const promtool = await ensurePromtool();
  expect(Object.keys(CASES).sort()).toEqual(RULES.map(({ name }) => name).sort());
  const tests = Object.entries(CASES).flatMap(([alert, { fires, quiet }]) => [
    ...fires.map((series) => promtoolTest(`${alert} fires`, series, [alert])),
    ...quiet.map((series) => promtoolTest(`${alert} is quiet`, series, [])),
  ]);
  // JSON is YAML.
  const file = join(temporaryFolder(), "tests.yml");
  writeFileSync(file, JSON.stringify({ rule_files: [RULES_FILE], evaluation_interval: "1m", tests }));
  for (const args of [
    ["check", "rules", RULES_FILE],
    ["test", "rules", file],
  ]) {
    const { status, stdout, stderr } = spawnSync(promtool, args, { encoding: "utf8" });
    expect([status, stdout], stdout + stderr).toEqual([0, expect.stringContaining("SUCCESS")]);
  }
});

function sectionOf(link: string) {
  const [page = "", anchor] = link.split("#");
  if (!anchor) return read(page);
  const anchorOf = (section: string) =>
    `${section.split("\n")[0]}`
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  return read(page)
    .split(/^#+ /m)
    .find((section) => anchorOf(section) === anchor);
}

test("each rule links to its own runbook, which has no other entry and no broken link", () => {
  for (const { name, link = "" } of RULES) {
    expect(sectionOf(link), name).toMatch(new RegExp(`^${name}\n.*Means:.*Check:.*Do:`, "s"));
  }
  const runbooks = read("runbooks.md");
  expect(runbooks.match(/^## /gm)).toHaveLength(RULES.length);
  const links = runbooks.match(/(?<=\]\()[^)]+/g) ?? [];
  expect(links.filter((link) => !sectionOf(link))).toEqual([]);
});
