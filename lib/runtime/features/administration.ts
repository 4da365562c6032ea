import { account, changePassword } from "../desk/account";
import { settings } from "../desk/administration";
import { createApiKey, createPartner, revokeApiKey, rotateApiKey } from "../desk/api-keys";
import { changeRole, inviteUser, resetPassword, setUserDisabled, unlinkSingleSignOn } from "../desk/people";
import { setThreshold } from "../desk/settings";
import type { Feature } from "./feature";

/** Users, API keys and settings. */
export const administrationFeature = {
  views: { settings, account },
  actions: {
    ...{ inviteUser, changeRole, setUserDisabled, resetPassword, unlinkSingleSignOn, changePassword },
    ...{ createPartner, createApiKey, rotateApiKey, revokeApiKey, setThreshold },
  },
} satisfies Feature;
