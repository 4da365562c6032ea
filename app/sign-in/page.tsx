import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { desk, signedIn } from "@/app/_server/desk";
import type { RouteProps } from "@/app/_server/screen";
import { BareShell } from "@/components/shell/bare-shell";
import { SignInForm } from "@/components/staff/sign-in-form";
import { SingleSignOnButton } from "@/components/staff/single-sign-on-button";
import { Notice } from "@/components/ui/notice";
import type { SsoProblem } from "@/lib/features/staff/single-sign-on";

export const metadata: Metadata = { title: "Sign in" };

/** A path on this site. Browsers read `//host` and `/\host` as another site, and drop tabs and newlines first. */
const LOCAL_PATH = /^\/(?![/\\])[\x21-\x7e]*$/;

/** The address holds only a code, so that a link cannot put its own words on this page. */
const SSO_PROBLEMS = new Map<SsoProblem, string>([
  ["not_invited", "That account has no access here. Ask an admin to invite you."],
  ["no_email", "Your identity provider gave no email address for you. Ask an admin to add one there."],
  [
    "unverified",
    "Your identity provider did not confirm that your email address is verified. Ask an admin to check how single sign-on is set up.",
  ],
  ["wrong_issuer", "The identity provider calls itself by another name. An admin should check OIDC_ISSUER."],
]);
const SSO_FAILED = "Single sign-on did not finish. Try again, and if it keeps failing, tell an admin.";

export default async function SignInPage({ searchParams }: RouteProps): Promise<ReactNode> {
  const { next, error, changed, undownloaded } = await searchParams;
  const asked = typeof next === "string" && LOCAL_PATH.test(next) ? next : null;
  const staff = await signedIn();
  if (staff.ok) redirect(asked ?? (staff.data.role === "finance" ? "/finance" : "/"));
  // Their role says where they start, so they come back here once it is known.
  const destination = asked ?? "/sign-in";
  const { mode, oidc } = desk();
  return (
    <BareShell mode={mode}>
      <div className="grid gap-5 p-6">
        <h1 className="font-semibold text-xl tracking-tight">Sign in</h1>
        {changed && <Notice tone="good">Your password is changed. Sign in with the new one.</Notice>}
        {undownloaded && (
          <Notice tone="caution">
            Your sign-in had ended, so nothing was downloaded. Sign in and ask for it again.
          </Notice>
        )}
        {error && oidc && (
          <Notice tone="bad" role="alert">
            {SSO_PROBLEMS.get(String(error) as SsoProblem) ?? SSO_FAILED}
          </Notice>
        )}
        {oidc && <SingleSignOnButton next={destination} />}
        <SignInForm next={destination} />
        <p className="text-center text-faint text-xs">
          {mode === "sandbox"
            ? "Onceover prints a sign-in for each role when it starts."
            : "No account, or a forgotten password? Ask an admin."}
        </p>
      </div>
    </BareShell>
  );
}
