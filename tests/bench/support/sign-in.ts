function cookiesOf(response: Response) {
  return response.headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");
}

/** Gives the cookie header of a signed-in browser. */
export async function signIn(url: string, { email, password }: { email: string; password: string }) {
  const form = await fetch(`${url}/api/auth/csrf`);
  const body = new URLSearchParams({ ...(await form.json()), email, password, json: "true" });
  const headers = { cookie: cookiesOf(form) };
  return cookiesOf(await fetch(`${url}/api/auth/callback/credentials`, { method: "POST", headers, body }));
}
