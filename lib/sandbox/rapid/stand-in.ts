import { answerRequests } from "../on-request";
import type { BookingOffice, Provider, StandIn } from "../stand-in";
import { Itineraries } from "./itineraries";
import { OPEN_POINTS } from "./open-points";
import { authorization, RAPID_PATH, RapidProtocol } from "./protocol";
import { findRapidRate, RAPID_RATES } from "./rates";
import type { Itinerary } from "./records";
import { Sales } from "./sales";

export const rapid: StandIn<{ baseUrl: string; apiKey: string; secret: string }> = {
  path: RAPID_PATH,
  account: (url, derive) => ({
    baseUrl: url + RAPID_PATH,
    apiKey: derive("rapid key"),
    secret: derive("rapid secret"),
  }),
  variables: ({ baseUrl, apiKey, secret }) => ({
    RAPID_BASE_URL: baseUrl,
    RAPID_API_KEY: apiKey,
    RAPID_SECRET: secret,
  }),
  rates: RAPID_RATES,
  openPoints: OPEN_POINTS,
  open(world, account): Provider {
    const itineraries = new Itineraries(world);
    const sales = new Sales(world, itineraries);
    const bookings: BookingOffice<Itinerary> = {
      table: itineraries.table,
      rateOf: (rateId) => findRapidRate(rateId, world.now())?.id ?? null,
      book: (reference, rateId) => itineraries.addByAgent(reference, sales.rate(rateId)),
      copy: (itinerary) => itineraries.copy(itinerary),
      cancelByHotel: (itinerary) => itineraries.cancelByHotel(itinerary),
      alter: (itinerary, changes) => itineraries.alter(itinerary, changes),
    };
    return {
      protocol: new RapidProtocol(world, sales, itineraries, account),
      bookings,
      catchUp: () => answerRequests(world, bookings),
      signEvent: () => ({ authorization: authorization(account) }),
    };
  },
};
