import NextAuth from "next-auth";
import Credentials from "next-auth/providers/credentials";
import { desk } from "@/app/_server/desk";

const handler = NextAuth({
  session: { strategy: "jwt" },
  pages: { signIn: "/sign-in", error: "/sign-in" },
  providers: [
    Credentials({
      credentials: { email: {}, password: {} },
      authorize: async (credentials) => {
        const outcome = await desk().signIn(credentials);
        // next-auth hands the form a thrown error's message, and keeps the returned id as the token's subject.
        if (!outcome.ok) throw new Error(outcome.message);
        return { id: outcome.data };
      },
    }),
  ],
  events: {
    signOut: async ({ token }) => {
      if (token.sub) await desk().signOut(token.sub);
    },
  },
});

export { handler as GET, handler as POST };
