import type { Client, Result } from "onceover/client";

export async function waitsForHotel(onceover: Client, result: Result): Promise<boolean> {
  if (result.outcome !== "pending" || !result.bookingId) return false;
  return (await onceover.get(result.bookingId)).state === "supplier_pending";
}
