/** Stands in for the guest and their bank, at Stripe or Adyen. Then resume the request that was waiting. */
export async function answerChallenge(baseUrl: string, apiKey: string, id: string, passes: boolean): Promise<void> {
  const response = await fetch(`${baseUrl}/v1/sandbox/bookings/${id}/3ds`, {
    method: "POST",
    headers: { authorization: `Bearer ${apiKey}`, "content-type": "application/json" },
    body: JSON.stringify({ passes }),
  });
  if (!response.ok) throw new Error(await response.text());
}
