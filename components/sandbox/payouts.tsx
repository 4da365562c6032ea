import type { ReactNode } from "react";
import { payOutInSandbox } from "@/app/(desk)/sandbox/actions";
import { Button } from "@/components/ui/button";
import { Failure } from "@/components/ui/form/failure";
import { useAction } from "@/components/ui/form/use-action";
import { Link } from "@/components/ui/link";
import { ExportButton } from "@/components/ui/list/export-button";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/page";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { SandboxPage } from "@/lib/features/sandbox/handlers";
import { providerLabel } from "@/lib/orders/wording";

export function Payouts({ providers, currencies, mayRead, mayPayOut }: SandboxPage["payouts"]): ReactNode {
  const { send, outcome, pending } = useAction(payOutInSandbox);
  const disabled = !useHydrated() || pending;
  if (!mayRead) return null;
  return (
    <Panel title="Payouts and the bank" aside="Each provider pays out daily, two days behind" className="xl:col-span-2">
      <div className="grid justify-items-start gap-3">
        {providers.map((provider) => (
          <div key={provider} className="flex flex-wrap gap-2">
            <ExportButton name="sample-payouts" params={{ provider }}>
              {providerLabel(provider)}'s report
            </ExportButton>
            {mayPayOut && (
              <>
                <Button disabled={disabled} onClick={() => send({ provider, fail: false })}>
                  Have {providerLabel(provider)} pay out now
                </Button>
                <Button disabled={disabled} onClick={() => send({ provider, fail: true })}>
                  Fail {providerLabel(provider)}'s newest payout
                </Button>
              </>
            )}
          </div>
        ))}
        <div className="flex flex-wrap gap-2">
          {currencies.map((currency) => (
            <ExportButton key={currency} name="sample-bank" params={{ currency }}>
              Bank statement in {currency}
            </ExportButton>
          ))}
        </div>
        {outcome?.ok && (
          <Notice tone="info" role="status">
            {outcome.data === 0
              ? "There was nothing to pay out."
              : "Done. Onceover learns of it when it next reads the "}
            {outcome.data > 0 && (
              <Link href="/finance/payouts" className="link">
                payouts
              </Link>
            )}
          </Notice>
        )}
        {outcome && !outcome.ok && <Failure {...outcome} />}
      </div>
    </Panel>
  );
}
