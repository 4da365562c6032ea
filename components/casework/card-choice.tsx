import { type ReactNode, useState } from "react";
import { Choice, TextField } from "@/components/ui/form/fields";
import { providerLabel } from "@/lib/orders/wording";
import type { Session } from "./action-form";

interface CardChoice {
  fields: ReactNode;
  /** Empty for the card on file, and for an order that is not paid by card. */
  card: { paymentMethod?: string; customer?: string };
}

export function useCardChoice({ seen, form }: Session): CardChoice {
  // Not in the form's draft, which the browser stores: someone may type a card's number by mistake.
  const [typed, setTyped] = useState({ paymentMethod: "", customer: "" });
  const { provider } = seen.booking.payment;
  if (!provider) return { fields: null, card: {} };
  const { value, onChange } = form.bind("card");
  const isOther = value === "other" || !seen.hasCardOnFile;
  const field = (name: keyof typeof typed, label: string, hint: string): ReactNode => (
    <TextField
      {...{ label, hint, value: typed[name], maxLength: 255, required: name === "paymentMethod" }}
      onChange={({ target }) => setTyped({ ...typed, [name]: target.value })}
    />
  );
  const radio = { type: "radio", name: "card", onChange };
  return {
    card: isOther ? { paymentMethod: typed.paymentMethod, customer: typed.customer.trim() || undefined } : {},
    fields: (
      <>
        <fieldset className="grid gap-1.5">
          <legend className="mb-1.5 font-medium">Charge</legend>
          <Choice {...radio} value="kept" checked={!isOther} disabled={!seen.hasCardOnFile}>
            The card on file{!seen.hasCardOnFile && " (none can be charged again)"}
          </Choice>
          <Choice {...radio} value="other" checked={isOther}>
            Another card
          </Choice>
        </fieldset>
        {isOther && (
          <div className="grid items-start gap-x-3 gap-y-4 sm:grid-cols-2">
            {field("paymentMethod", "Card id", `Its id at ${providerLabel(provider)}. Never type a card's number.`)}
            {field("customer", "Customer (optional)", "If it is not stored under the order's own.")}
          </div>
        )}
      </>
    ),
  };
}
