import { LogOut, SunMoon } from "lucide-react";
import type { ReactNode } from "react";
import { sentenceCase } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import type { Staff } from "@/lib/model/roles";

const YEAR_SECONDS = 365 * 86_400;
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

async function signOut(): Promise<void> {
  const auth = await import("next-auth/react");
  await auth.signOut({ redirect: false, callbackUrl: "/" });
  sessionStorage.clear();
  window.location.assign("/sign-in");
}

export function Account({ staff }: { staff: Staff }): ReactNode {
  return (
    <div className="flex items-center max-lg:-ml-2 lg:border-t lg:pt-3 lg:pl-2.5">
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
      <button type="button" onClick={signOut} aria-label="Sign out" title="Sign out" className={ICON_BUTTON}>
        <LogOut className="size-4" />
      </button>
    </div>
  );
}
