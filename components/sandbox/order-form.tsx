import { type ReactNode, type SubmitEvent, useState } from "react";
import { placeSandboxOrder } from "@/app/(desk)/sandbox/actions";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/form/field";
import { useAction } from "@/components/ui/form/use-action";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/page";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { SandboxPage } from "@/lib/features/sandbox/handlers";
import type { Offer, Placed } from "@/lib/features/sandbox/storefront";
import { DAY_MS, MINUTE_MS } from "@/lib/orders/durations";
import { newId } from "@/lib/orders/ids";
import { FollowedOrder } from "./followed-order";
import { Refused } from "./switches";

/** By how long after the order its balance falls due. */
const SCHEDULES = [
  { id: "", label: "The whole price now" },
  { id: String(MINUTE_MS), label: "A deposit now, the balance in a minute" },
  { id: String(7 * DAY_MS), label: "A deposit now, the balance in a week" },
];

const MADE_UP = "Made up for each order";

interface Naming {
  label: string;
  name: string;
}

/** A provider, and one of its own test rates or cards. */
function Choices({ offers, provider, item }: { offers: Offer[]; provider: Naming; item: Naming }): ReactNode {
  const [chosen, setChosen] = useState({ offer: 0, item: 0 });
  const items = offers[chosen.offer]?.items ?? [];
  return (
    <>
      <Field label={provider.label}>
        {(control) => (
          <select
            {...control}
            name={provider.name}
            onChange={({ target }) => setChosen({ offer: target.selectedIndex, item: 0 })}
          >
            {optionsOf(offers)}
          </select>
        )}
      </Field>
      <Field label={item.label} hint={items[chosen.item]?.description}>
        {(control) => (
          <select
            {...control}
            name={item.name}
            value={items[chosen.item]?.id}
            onChange={({ target }) => setChosen({ ...chosen, item: target.selectedIndex })}
          >
            {optionsOf(items)}
          </select>
        )}
      </Field>
    </>
  );
}

function optionsOf(choices: readonly { id: string; label: string }[]): ReactNode {
  return choices.map(({ id, label }) => (
    <option key={id} value={id}>
      {label}
    </option>
  ));
}

/** What the storefront was told, which stays true whatever the order does next. */
function answerOf({ kind, status, replayed }: Placed): string {
  if (kind === "reused") return "409: this key was already used with another body, so nothing was started.";
  if (kind === "running")
    return `It had not settled when the request was answered${replayed ? ", and nothing was started again" : ""}.`;
  return `${status}: ${status === 201 ? "booked" : "not booked"}.${replayed ? " This is the stored answer, and nothing ran again." : ""}`;
}

function Answer({ placed }: { placed: Placed }): ReactNode {
  return (
    <>
      <Notice tone={placed.status === 201 ? "good" : placed.kind === "running" ? "info" : "caution"} role="status">
        {answerOf(placed)}
      </Notice>
      {placed.order && <FollowedOrder first={placed.order} />}
    </>
  );
}

export function OrderForm({ suppliers, waysToPay, mayAct }: SandboxPage): ReactNode {
  const hydrated = useHydrated();
  const { send, pending, outcome } = useAction(placeSandboxOrder);
  // The time goes with the key, so that sending again gives the same body.
  const [last, setLast] = useState<{ key: string; at: number } | null>(null);

  async function submit(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    if (pending || !mayAct) return;
    const controls = new FormData(event.currentTarget, event.nativeEvent.submitter);
    const value = (name: string): string => String(controls.get(name) ?? "");
    const { key, at } = (value("again") && last) || { key: newId("try"), at: Date.now() };
    setLast({ key, at });
    await send({
      key,
      supplier: value("supplier"),
      paymentProvider: value("paymentProvider"),
      rateId: value("rateId"),
      paymentMethod: value("paymentMethod"),
      balanceDueAt: value("dueInMs") ? new Date(at + Number(value("dueInMs"))).toISOString() : undefined,
      firstName: value("firstName").trim() || undefined,
      lastName: value("lastName").trim() || undefined,
    });
  }

  return (
    <Panel title="Place an order" aside="As a storefront would">
      <form onSubmit={submit} className="grid gap-4">
        <div className="grid items-start gap-4 sm:grid-cols-2">
          <Choices
            offers={suppliers}
            provider={{ label: "Supplier", name: "supplier" }}
            item={{ label: "Rate", name: "rateId" }}
          />
          <Choices
            offers={waysToPay}
            provider={{ label: "Paid through", name: "paymentProvider" }}
            item={{ label: "Card", name: "paymentMethod" }}
          />
          <Field label="First name">{(control) => <input {...control} name="firstName" placeholder={MADE_UP} />}</Field>
          <Field label="Last name">{(control) => <input {...control} name="lastName" placeholder={MADE_UP} />}</Field>
          <div className="sm:col-span-2">
            <Field label="Charge">
              {(control) => (
                <select {...control} name="dueInMs">
                  {optionsOf(SCHEDULES)}
                </select>
              )}
            </Field>
          </div>
        </div>
        <div className="flex flex-wrap gap-2">
          <Button type="submit" look="primary" disabled={!hydrated} aria-disabled={pending || !mayAct}>
            Place order
          </Button>
          {last && (
            <Button type="submit" name="again" value="yes" aria-disabled={pending}>
              Send again under the same key
            </Button>
          )}
        </div>
        {outcome?.ok && <Answer placed={outcome.data} />}
        <Refused outcome={outcome} />
      </form>
    </Panel>
  );
}
