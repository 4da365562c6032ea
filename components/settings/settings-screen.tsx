"use client";

import { type ReactNode, useState } from "react";
import { ApprovalsSection } from "@/components/approvals/approvals-section";
import { PartnersSection } from "@/components/partners/partners-section";
import { UsersSection } from "@/components/staff/users-section";
import { Badge } from "@/components/ui/badge";
import { Identifier } from "@/components/ui/copy";
import { Filters, SearchBox } from "@/components/ui/list/filters";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Facts, PageHeading, Panel } from "@/components/ui/page";
import { TONES } from "@/components/ui/tone";
import type { Administration } from "@/lib/features/settings/views";
import { type Change, ChangeDialog } from "./change-dialog";

function SingleSignOn({ issuer, redirectUri }: Administration["singleSignOn"]): ReactNode {
  const facts = { Issuer: issuer, "Redirect URI": <Identifier value={redirectUri} what="redirect URI" /> };
  return (
    <Panel
      title="Single sign-on"
      aside={<Badge tone={issuer ? TONES.good : TONES.neutral}>{issuer ? "On" : "Off"}</Badge>}
    >
      <p className="mb-3 text-soft">
        {issuer
          ? "Only the users listed here are let in. Their first sign-on finds them by their email address."
          : "To turn it on, register the redirect URI with your identity provider, and set OIDC_ISSUER, OIDC_CLIENT_ID and OIDC_CLIENT_SECRET."}
      </p>
      <Facts facts={facts} stacked />
    </Panel>
  );
}

export function SettingsScreen({ snapshot }: ScreenProps<"settings">): ReactNode {
  const { params } = snapshot;
  const settings = useLive(snapshot);
  // Held above the rows, so that a refresh which moves one cannot take a secret off the screen.
  const [change, setChange] = useState<Change | null>(null);
  return (
    <>
      <PageHeading title="Settings">Every change is recorded in the history, under your name.</PageHeading>
      <div className="grid grid-cols-1 items-start gap-4 xl:grid-cols-[minmax(0,1fr)_26rem]">
        <div className="grid grid-cols-1 gap-4">
          <Filters params={params}>
            <SearchBox
              label="Search users and partners"
              placeholder="A user, a partner or the end of an API key"
              value={params.q}
            />
          </Filters>
          <UsersSection {...settings} propose={setChange} />
          <PartnersSection partners={settings.partners} searching={Boolean(params.q)} propose={setChange} />
        </div>
        <div className="grid grid-cols-1 gap-4">
          <ApprovalsSection thresholds={settings.thresholds} />
          <SingleSignOn {...settings.singleSignOn} />
        </div>
      </div>
      {change && <ChangeDialog change={change} onClose={() => setChange(null)} />}
    </>
  );
}
