import type { ReactNode } from "react";
import { quoteChange } from "@/app/(desk)/orders/actions";
import { Button } from "@/components/ui/button";
import { Changes, type OldAndNew } from "@/components/ui/changes";
import { Failure } from "@/components/ui/form/failure";
import { Select, TextField } from "@/components/ui/form/fields";
import { useAction } from "@/components/ui/form/use-action";
import { formatDay } from "@/components/ui/format";
import { Figure, Figures } from "@/components/ui/page";
import type { ChangeQuote } from "@/lib/features/casework/change";
import type { OrderPage } from "@/lib/features/orders/order-view";
import { nameOf } from "@/lib/orders/decision/particulars";
import { formatMoney, type Money } from "@/lib/orders/money";
import { readAmount } from "@/lib/orders/typed-amount";
import type { ActionInput } from "@/lib/server/desk";
import { ActionForm, type Session } from "./action-form";
import { useCardChoice } from "./card-choice";

type Asked = Omit<ActionInput<"quoteChange">, "orderId">;
type Name = { firstName: string; lastName: string };

/** Kept with the form's key, so that a resend after a reload is the same request. */
interface Quoted {
  asked: Asked;
  version: number;
  quote: ChangeQuote;
}

const PAIR = "grid grid-cols-2 gap-x-3 gap-y-4";

function isSame(left: unknown, right: unknown): boolean {
  return JSON.stringify(left) === JSON.stringify(right);
}

/** A change of guests lists every room's, so it needs an order that names them all. */
function namedRooms({ booking: { rooms } }: OrderPage): OrderPage["booking"]["rooms"] {
  return rooms.every(({ guests }) => guests.length > 0) ? rooms : [];
}

/** Only what differs from the order. */
function askedIn({ seen, form: { values } }: Session): Asked {
  const { guest, checkIn, checkOut } = seen.booking;
  const ifChanged = <Value,>(now: Value, was: unknown): Value | undefined => (isSame(now, was) ? undefined : now);
  const typed = <Who extends Name>(field: string, who: Who): Who => ({
    ...who,
    firstName: values[`${field} first`]?.trim() ?? who.firstName,
    lastName: values[`${field} last`]?.trim() ?? who.lastName,
  });
  const lead = { firstName: guest.firstName, lastName: guest.lastName };
  const before = namedRooms(seen).map(({ guests }) => ({ guests }));
  const after = before.map(({ guests }, room) => ({ guests: guests.map((who, at) => typed(`${room} ${at}`, who)) }));
  return {
    checkIn: ifChanged(values.checkIn || undefined, checkIn),
    checkOut: ifChanged(values.checkOut || undefined, checkOut),
    guest: ifChanged(typed("lead", lead), lead),
    rooms: ifChanged(after, before),
    dropRoom: values.dropRoom ? Number(values.dropRoom) : undefined,
    price: values.price?.trim() || undefined,
  };
}

function Details({ seen, form }: Session): ReactNode {
  const { guest, checkIn, checkOut } = seen.booking;
  const names = (field: string, legend: string, { firstName, lastName }: Name): ReactNode => (
    <fieldset key={field} className={PAIR}>
      <legend className="mb-1.5 text-faint">{legend}</legend>
      <TextField label="First name" required {...form.bind(`${field} first`, firstName)} />
      <TextField label="Last name" required {...form.bind(`${field} last`, lastName)} />
    </fieldset>
  );
  return (
    <>
      <div className={PAIR}>
        <TextField label="Check-in" type="date" {...form.bind("checkIn", checkIn ?? "")} />
        <TextField label="Check-out" type="date" {...form.bind("checkOut", checkOut ?? "")} />
      </div>
      {names("lead", "Lead guest", guest)}
      {namedRooms(seen).flatMap(({ guests }, room) =>
        guests.map((who, at) => names(`${room} ${at}`, `Room ${room + 1}, guest ${at + 1}`, who)),
      )}
    </>
  );
}

function roomLabel({ booking: { rooms, roomCount, voucher } }: OrderPage, index: number): string {
  const [who] = (rooms.length === roomCount && rooms[index]?.guests) || [];
  const about = [voucher?.rooms[index]?.name, who && `${who.firstName} ${who.lastName}`].filter(Boolean).join(", ");
  return `Room ${index + 1}${about && `: ${about}`}`;
}

function oldAndNew({ booking }: OrderPage, asked: Asked): OldAndNew[] {
  const day = (date?: string | null): string | undefined => (date ? formatDay(date) : undefined);
  const party = (rooms?: { guests: Name[] }[] | null): string | undefined =>
    rooms?.flatMap(({ guests }) => guests.map(nameOf)).join(", ");
  const price = asked.price && readAmount(asked.price, booking.price.currency);
  const pairs: [string, string | undefined, string | null | undefined][] = [
    ["Check-in", day(booking.checkIn), day(asked.checkIn)],
    ["Check-out", day(booking.checkOut), day(asked.checkOut)],
    ["Lead guest", nameOf(booking.guest), asked.guest && nameOf(asked.guest)],
    ["Guests", party(booking.rooms), party(asked.rooms)],
    ["Price", formatMoney(booking.price), price && formatMoney(price)],
  ];
  return pairs.flatMap(([what, was = "", now]) => (now && now !== was ? { what, was, now } : []));
}

function moneyMoves({ charge, offBalance, refund }: ChangeQuote): string[] {
  return [
    charge.amount > 0 && `charge ${formatMoney(charge)}`,
    offBalance.amount > 0 && `take ${formatMoney(offBalance)} off the balance`,
    refund.amount > 0 && `refund ${formatMoney(refund)}`,
  ].flatMap((move) => move || []);
}

function QuoteFigures({ seen, quote }: Pick<Session, "seen"> & { quote: ChangeQuote }): ReactNode {
  const { cost, maxCost, margin } = quote;
  const was = (money: Money | null): string => (money ? `Now ${formatMoney(money)}.` : "");
  const limit = cost ? "Nothing is changed if it rises above this quote." : "The supplier gives none beforehand.";
  const isAtHotel = seen.booking.settlement === "hotel";
  return (
    <Figures className="grid-cols-2 *:first:col-span-2 *:last:even:col-span-2">
      <Figure label="Supplier's cost afterwards" note={`${was(seen.booking.cost)} ${limit}`}>
        {cost ? formatMoney(cost) : `At most ${formatMoney(maxCost)}`}
      </Figure>
      <Figure label="Difference" note={isAtHotel && "The guest settles it at the hotel"}>
        <span className="block first-letter:uppercase">{moneyMoves(quote).join(", and ") || "No money moves"}</span>
      </Figure>
      {margin && (
        <Figure label={cost ? "Margin afterwards" : "Least margin afterwards"} note={was(seen.margin)}>
          <span className={margin.amount < 0 ? "text-caution" : undefined}>{formatMoney(margin)}</span>
        </Figure>
      )}
    </Figures>
  );
}

export function ChangeForm({ session }: { session: Session }): ReactNode {
  const { seen, form } = session;
  const { booking, changeable } = seen;
  const { send, pending, outcome } = useAction(quoteChange);
  const { fields, card } = useCardChoice(session);
  const asked = askedIn(session);
  const kept: Quoted | null = JSON.parse(form.values.quoted ?? "null");
  const isCurrent = form.sentVersion !== undefined || (kept?.version === seen.version && isSame(kept.asked, asked));
  const quoted = isCurrent ? kept : null;
  const quote = quoted?.quote;
  const changes = oldAndNew(seen, quoted?.asked ?? asked);
  const charges = quote !== undefined && quote.charge.amount > 0;

  async function ask(): Promise<void> {
    const answer = await send({ orderId: booking.id, ...asked });
    form.set("quoted", answer.ok ? JSON.stringify({ asked, version: seen.version, quote: answer.data }) : undefined);
  }

  return (
    <ActionForm
      session={session}
      input={quoted && { action: "modify", ...quoted.asked, maxCost: quoted.quote.maxCost, ...(charges ? card : {}) }}
      label={quote && moneyMoves(quote).length > 0 ? ["Change", ...moneyMoves(quote)].join(" and ") : undefined}
      needsApproval={quote?.needsApproval ?? false}
      ready={quoted !== null && !pending}
    >
      {changeable.detailsProblem ? <p className="text-soft">{changeable.detailsProblem}</p> : <Details {...session} />}
      {changeable.rooms.length > 0 && (
        <Select
          label="Room to give up"
          none="None"
          options={changeable.rooms.map((index) => [String(index), roomLabel(seen, index)])}
          value={form.values.dropRoom}
          onChange={(value) => form.set("dropRoom", value)}
        />
      )}
      <TextField
        label={`New price (${booking.price.currency}, optional)`}
        hint={`The new total for the guest. Left empty, it stays ${formatMoney(booking.price)}.`}
        inputMode="decimal"
        {...form.bind("price")}
      />
      {changes.length > 0 && <Changes changes={changes} />}
      {form.sentVersion === undefined && (
        <Button look={quote ? "plain" : "primary"} aria-disabled={pending} onClick={pending ? undefined : ask}>
          {pending ? "Asking…" : quote ? "Get the quote again" : "Get the quote"}
        </Button>
      )}
      {outcome?.ok === false && <Failure {...outcome} />}
      <div aria-live="polite" className="empty:hidden">
        {quote && <QuoteFigures seen={seen} quote={quote} />}
      </div>
      {charges && fields}
    </ActionForm>
  );
}
