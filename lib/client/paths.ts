export const CHECKOUT_PATH = "/v1/hotels/bookings";
export const QUOTES_PATH = "/v1/hotels/quotes";

export function bookingPath(id: string): string {
  return `/v1/bookings/${encodeURIComponent(id)}`;
}

export function amendmentPath(
  id: string,
  action: "authentication" | "cancellation" | "cancel" | "modification" | "modify",
): string {
  return `${CHECKOUT_PATH}/${encodeURIComponent(id)}/${action}`;
}

export function listPath(filter: Record<string, string | number | null | undefined>): string {
  const given = Object.entries(filter).filter(([, value]) => value !== undefined && value !== null);
  return `/v1/bookings?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

export function watchedOrderPath(orderNumber: string): string {
  return `/v1/watched-orders/${encodeURIComponent(orderNumber)}`;
}
