import { ListChecks } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState, useTransition } from "react";
import { captureBooked, checkAll } from "@/app/(desk)/queue/actions";
import type { Params } from "@/components/ui/address";
import { Button } from "@/components/ui/button";
import { ReasonField, SelectOptions } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { useSubmit } from "@/components/ui/form/use-submit";
import { formatCount, formatSums, plural } from "@/components/ui/format";
import { DEFAULT_BATCH_RATE } from "@/lib/features/batches/shared";
import type { Capturable, Queue } from "@/lib/features/queue/views";
import { formatMoney } from "@/lib/orders/money";
import type { ActionInput } from "@/lib/server/desk";
import { batchPath, RATE_OPTIONS, rateOf } from "./wording";

function CaptureBooked({ orders }: { orders: Capturable[] }): ReactNode {
  const router = useRouter();
  // Live refresh must not change what the person is agreeing to.
  const [seen, setSeen] = useState<Capturable[] | null>(null);

  async function capture(input: ActionInput<"captureBooked">): ReturnType<typeof captureBooked> {
    const outcome = await captureBooked(input);
    if (outcome.ok) router.push(batchPath(outcome.data));
    return outcome;
  }

  return (
    <>
      {orders.length > 0 && (
        <Button look="primary" onClick={() => setSeen(orders)}>
          Capture the {formatCount(orders.length)} booked
        </Button>
      )}
      {seen && (
        <FormDialog
          title={`Capture ${plural(seen.length, "booked order")}`}
          draft="capture booked"
          action={capture}
          fields={["reason"]}
          input={{ orders: seen.map(({ id, version }) => ({ id, version })) }}
          submit={`Capture ${formatSums(seen.map(({ price }) => price))}`}
          onClose={() => setSeen(null)}
        >
          {({ bind }) => (
            <>
              <p className="text-soft">
                Each booking is checked with the supplier again before its hold is captured. An order that has changed
                is skipped. Nothing is booked.
              </p>
              <ul aria-label="Orders to capture" className="grid gap-x-6 text-xs sm:grid-cols-2">
                {seen.map(({ id, reference, price }) => (
                  <li key={id} className="flex justify-between gap-2 py-0.5 tabular-nums">
                    <span className="font-mono">{reference}</span> {formatMoney(price)}
                  </li>
                ))}
              </ul>
              <ReasonField {...bind("reason")} />
            </>
          )}
        </FormDialog>
      )}
    </>
  );
}

interface StartBatchProps {
  /** The queue's filters. */
  params: Params;
  matching: Queue["matching"];
  capturable: Capturable[];
  /** Whether checking is the next thing to do. */
  leading: boolean;
  /** Says what the list holds. */
  children: ReactNode;
}

export function StartBatch({ params, matching, capturable, leading, children }: StartBatchProps): ReactNode {
  const router = useRouter();
  const [rate, setRate] = useState(String(DEFAULT_BATCH_RATE));
  const [leaving, leave] = useTransition();
  const check = useSubmit(checkAll, (batch) => leave(() => router.push(batchPath(batch))));
  return (
    <section aria-label="Work on all of these" className="grid gap-2">
      <div className="flex flex-wrap items-center gap-2 text-ink">
        <div className={`min-w-36 flex-1 text-soft ${leading ? "max-md:basis-full" : ""}`}>
          {children}
          <p className={`text-xs ${leading ? "" : "max-md:hidden"}`}>
            Checking looks each order up where it can, settles some, and plans the rest.
          </p>
        </div>
        <select
          aria-label="Pace"
          value={rate}
          onChange={({ target }) => setRate(target.value)}
          className={`control ${leading ? "" : "max-md:hidden"}`}
        >
          <SelectOptions options={RATE_OPTIONS} />
        </select>
        <Button
          look={leading ? "primary" : "plain"}
          aria-disabled={check.pending || leaving}
          onClick={() => leaving || check.submit({ filter: params, perSecond: rateOf(rate) })}
        >
          <ListChecks />
          {matching.orders === 1 ? "Check 1 order" : `Check all ${formatCount(matching.orders)}`}
          {matching.more && "+"}
        </Button>
        <CaptureBooked orders={capturable} />
      </div>
      {check.problem}
    </section>
  );
}
