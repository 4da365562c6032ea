import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import type { ProviderStatus } from "@/lib/features/providers/status";
import { tripText } from "./wording";

interface TripNoticeProps {
  name: string;
  trip: NonNullable<ProviderStatus["traffic"]["trip"]>;
}

export function TripNotice({ name, trip }: TripNoticeProps): ReactNode {
  return (
    <Notice tone="bad">
      {tripText(name, trip)} Onceover began to turn new checkouts away <Time at={trip.since} />. It lets one through now
      and then, and reopens by itself when that call is answered. Orders that have begun go on.
    </Notice>
  );
}
