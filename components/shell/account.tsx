import { LogOut, SunMoon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { sentenceCase } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import type { Staff } from "@/lib/orders/roles";

const YEAR_SECONDS = 365 * 86_400;
const SIGN_OUT_LIMIT_MS = 5000;
const ICON_BUTTON = "grid size-8 shrink-0 place-items-center rounded-lg text-faint hover:bg-hover hover:text-ink";

/** Kept in a cookie, so that the server's first paint is already right. Matching the system goes back to following it. */
function switchTheme(): void {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (dataset.theme || system) === "dark" ? "light" : "dark";
  dataset.theme = theme === system ? "" : theme;
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
  document.cookie = `theme=${dataset.theme}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
}

/** Whether the server ended the sign-in. next-auth's own client has no time limit, and hides a refusal. */
async function endSignIn(): Promise<boolean> {
  const signal = AbortSignal.timeout(SIGN_OUT_LIMIT_MS);
  const { csrfToken } = await (await fetch("/api/auth/csrf", { signal })).json();
  const body = new URLSearchParams({ csrfToken, callbackUrl: "/", json: "true" });
  const { url } = await (await fetch("/api/auth/signout", { method: "POST", body, signal })).json();
  return new URL(url).pathname === "/";
}

function SignOut(): ReactNode {
  const [isSending, setSending] = useState(false);
  const [isWarning, setWarning] = useState(false);

  async function signOut(): Promise<void> {
    if (isSending) return;
    setSending(true);
    if (await endSignIn().catch(() => false)) {
      sessionStorage.clear();
      return window.location.assign("/sign-in");
    }
    setSending(false);
    setWarning(true);
  }

  return (
    <>
      <button type="button" onClick={signOut} aria-label="Sign out" title="Sign out" className={ICON_BUTTON}>
        <LogOut className="size-4" />
      </button>
      {isWarning && (
        <Dialog title="You may still be signed in" onClose={() => setWarning(false)}>
          <div className="grid gap-4">
            <Notice tone="bad" role="alert">
              The server did not confirm that you were signed out. Check your connection and try again. If you have to
              leave this computer first, clear this site's cookies in the browser.
            </Notice>
            <Button look="primary" onClick={signOut} aria-disabled={isSending} className="justify-self-end">
              {isSending ? "Signing out…" : "Try again"}
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

export function Account({ staff }: { staff: Staff }): ReactNode {
  return (
    <div className="flex items-center lg:border-t lg:pt-3 lg:pl-2.5">
      <Link href="/account" title="Your account" className="group min-w-0 flex-1 rounded-lg max-lg:hidden">
        <span className="block truncate font-medium group-hover:underline">{staff.name}</span>
        <span className="block text-faint text-xs">{sentenceCase(staff.role)}</span>
      </Link>
      <button
        type="button"
        onClick={switchTheme}
        aria-label="Switch theme"
        title="Switch theme"
        className={ICON_BUTTON}
      >
        <SunMoon className="size-4" />
      </button>
      <SignOut />
    </div>
  );
}
