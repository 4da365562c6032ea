import { SlidersHorizontal } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import type { Params } from "@/components/ui/address";
import { Button } from "@/components/ui/button";
import { ExportButton } from "@/components/ui/list/export-button";
import { DateFilter, Filters, PeriodFilter, SearchBox, SelectFilter } from "@/components/ui/list/filters";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { OrderList } from "@/lib/features/orders/list-view";
import { NEWEST_FIRST, NO_PROVIDER, type Sort } from "@/lib/features/search/shared";
import { providerLabel } from "@/lib/orders/wording";

const SORT_LABELS: Record<Sort, string> = {
  "-placed": "Newest first",
  placed: "Oldest first",
  checkIn: "Earliest check-in",
  "-checkIn": "Latest check-in",
  "-amount": "Highest price",
  amount: "Lowest price",
  hotel: "Hotel, A to Z",
  "-hotel": "Hotel, Z to A",
  supplier: "Supplier, A to Z",
  "-supplier": "Supplier, Z to A",
  payments: "Payment provider, A to Z",
  "-payments": "Payment provider, Z to A",
};

/** These are folded away until one is in use. */
const FOLDED = ["partner", "supplier", "payments", "checkInFrom", "checkInTo", "currency", "min", "max", "from", "to"];

interface Props {
  params: Params;
  list: OrderList;
}

function Group({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <fieldset className="min-w-0 max-md:basis-full">
      <legend className="mb-1 text-faint text-xs">{label}</legend>
      <div className="flex flex-wrap gap-2">{children}</div>
    </fieldset>
  );
}

function HotelFilter({ params, list }: Props): ReactNode {
  const id = useId();
  const names = list.hotels.length > 0 ? list.hotels : list.rows.flatMap(({ stay }) => stay?.hotel || []);
  return (
    <>
      <input
        name="hotel"
        aria-label="Hotel"
        placeholder="Any hotel"
        defaultValue={params.hotel}
        list={id}
        maxLength={300}
        autoComplete="off"
        spellCheck={false}
        className="control min-w-0 max-md:flex-1 max-md:basis-2/5 md:w-48"
      />
      <datalist id={id}>
        {[...new Set(names)].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}

function AmountFilter({ name, label, params }: { name: string; label: string; params: Params }): ReactNode {
  return (
    <input
      name={name}
      aria-label={`Price, ${label.toLowerCase()}`}
      placeholder={label}
      defaultValue={params[name]}
      inputMode="decimal"
      maxLength={30}
      autoComplete="off"
      className="control w-22 min-w-0 tabular-nums max-md:flex-1 max-md:basis-20"
    />
  );
}

function Folded({ params, list: { partners, choices } }: Props): ReactNode {
  // An address can name one that no order has, and the control must show it.
  const options = (name: string, known: string[], label = providerLabel): [string, string][] =>
    [...new Set([...known, params[name] ?? []].flat())].map((one) => [one, label(one)]);
  const payments = options("payments", [...choices.payments, NO_PROVIDER], (one) =>
    one === NO_PROVIDER ? "No card payment" : providerLabel(one),
  );
  return (
    <>
      <Group label="Through">
        <SelectFilter
          name="partner"
          label="Partner"
          any="Any partner"
          options={partners.map(({ id, name }) => [id, name])}
          params={params}
        />
        <SelectFilter
          name="supplier"
          label="Supplier"
          any="Any supplier"
          options={options("supplier", choices.suppliers)}
          params={params}
        />
        <SelectFilter name="payments" label="Payment provider" any="Any payment" options={payments} params={params} />
      </Group>
      <Group label="Price">
        <SelectFilter
          name="currency"
          label="Currency"
          any="Any currency"
          options={options("currency", choices.currencies)}
          params={params}
        />
        <AmountFilter name="min" label="At least" params={params} />
        <AmountFilter name="max" label="At most" params={params} />
      </Group>
      <Group label="Check-in">
        <DateFilter name="checkInFrom" label="First" params={params} />
        <DateFilter name="checkInTo" label="Last" params={params} />
      </Group>
      <Group label="Placed">
        <PeriodFilter params={params} />
      </Group>
    </>
  );
}

export function OrderFilters({ params, list }: Props): ReactNode {
  const id = useId();
  const inUse = FOLDED.filter((name) => params[name]).length;
  const [chosen, setChosen] = useState<boolean>();
  // On a phone they would push the rows off the screen, so there they stay folded until they are asked for.
  const isPhone = useHydrated() && !matchMedia("(width >= 48rem)").matches;
  const isOpen = chosen ?? (inUse > 0 && !isPhone);
  const searchable = list.byGuest
    ? "Guest, hotel, reference, payment id or metadata"
    : "Hotel, reference, key, payment or booking id";
  return (
    <Filters params={params}>
      <SearchBox label="Search orders" placeholder={searchable} value={params.q} />
      <HotelFilter params={params} list={list} />
      <SelectFilter
        name="sort"
        label="Sort"
        any={SORT_LABELS[NEWEST_FIRST]}
        options={Object.entries(SORT_LABELS).filter(([sort]) => sort !== NEWEST_FIRST)}
        params={params}
      />
      <Button aria-expanded={isOpen} aria-controls={id} onClick={() => setChosen(!isOpen)} className="max-md:flex-1">
        <SlidersHorizontal />
        Filters {inUse > 0 && <span className="text-accent tabular-nums">{inUse}</span>}
      </Button>
      <ExportButton name="orders" params={params} />
      {/* Clearing the last filter must not fold away the control that is being typed in. */}
      <div
        id={id}
        onChangeCapture={() => setChosen(true)}
        className={`basis-full flex-wrap gap-x-6 gap-y-2 ${chosen ? "flex" : isOpen ? "hidden md:flex" : "hidden"}`}
      >
        <Folded params={params} list={list} />
      </div>
    </Filters>
  );
}
