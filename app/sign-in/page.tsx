import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { desk, signedIn } from "@/app/_server/desk";
import type { RouteProps } from "@/app/_server/screen";
import { BareShell } from "@/components/shell/bare-shell";
import { SignInForm } from "@/components/sign-in/sign-in-form";

export const metadata: Metadata = { title: "Sign in" };

/** A path on this site. Browsers read `//host` and `/\host` as another site, and drop tabs and newlines first. */
const LOCAL_PATH = /^\/(?![/\\])[\x21-\x7e]*$/;

export default async function SignInPage({ searchParams }: RouteProps): Promise<ReactNode> {
  const { next } = await searchParams;
  const destination = typeof next === "string" && LOCAL_PATH.test(next) ? next : "/";
  if ((await signedIn()).ok) redirect(destination);
  const { mode } = desk();
  return (
    <BareShell mode={mode}>
      <div className="grid gap-5 p-6">
        <h1 className="font-semibold text-xl tracking-tight">Sign in</h1>
        <SignInForm next={destination} />
        <p className="text-center text-faint text-xs">
          {mode === "sandbox"
            ? "Onceover prints a sign-in for each role when it starts."
            : "No account? An admin can add you."}
        </p>
      </div>
    </BareShell>
  );
}
