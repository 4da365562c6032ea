import { isLoopback } from "../../platform/setting-checks";

export const TEST_URL = "https://checkout-test.adyen.com/v72";

export function isTestSystem({ origin }: URL): boolean {
  return origin === new URL(TEST_URL).origin;
}

/** The payment's page in the Customer Area that goes with the API's address. */
export function customerAreaUrl(baseUrl: string, pspReference: string): string | null {
  if (isLoopback(baseUrl)) return null;
  const system = isTestSystem(new URL(baseUrl)) ? "test" : "live";
  const query = new URLSearchParams({ pspReference, txType: "Payment" });
  return `https://ca-${system}.adyen.com/ca/ca/accounts/showTx.shtml?${query}`;
}
