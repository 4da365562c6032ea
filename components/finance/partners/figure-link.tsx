import type { ReactNode } from "react";
import { address } from "@/components/ui/address";
import { Link } from "@/components/ui/link";
import type { AccountList, Age } from "@/lib/features/finance/partners/shared";
import { formatMoney, type Money } from "@/lib/orders/money";

interface Place {
  partnerId: string;
  currency?: string;
  list?: AccountList;
  age?: Age;
}

export function accountAddress({ partnerId, currency, list, age }: Place): string {
  return address(`/finance/partners/${partnerId}`, { currency, list, age });
}

/** An amount that opens its rows. */
export function FigureLink({ money, ...place }: Place & { money: Money }): ReactNode {
  if (money.amount === 0) return <span className="font-normal text-faint">{formatMoney(money)}</span>;
  return (
    <Link href={accountAddress({ ...place, currency: money.currency })} className="link">
      {formatMoney(money)}
    </Link>
  );
}
