import { address } from "@/components/ui/address";

/** "Who arrives at this hotel tomorrow?" Tomorrow is the reader's, so the address names their zone. */
export function arrivalsAt(hotel: string, zone: string): string {
  return address("/orders", { hotel, arrives: "tomorrow", zone });
}
