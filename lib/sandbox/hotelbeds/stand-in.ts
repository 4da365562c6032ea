import { RATES } from "../catalogue";
import { answerRequests } from "../on-request";
import { orRejection } from "../protocol";
import type { BookingOffice, Provider, StandIn } from "../stand-in";
import type { World } from "../world";
import { Bookings } from "./bookings";
import { HOTELBEDS_PATH, HotelbedsProtocol } from "./protocol";

function officeOf(world: World): BookingOffice {
  const bookings = new Bookings(world);
  return {
    table: world.bookings,
    rateOf(rateId): string | null {
      const rate = orRejection(() => bookings.rate(rateId));
      return "id" in rate ? rate.id : null;
    },
    book: (reference, rateId) => bookings.add(bookings.termsOf(bookings.rate(rateId), reference.toUpperCase())),
    copy: (booking) => bookings.add(booking),
    cancelByHotel: (booking) => world.bookings.put(bookings.cancelled(booking, "hotel")),
    alter: (booking, changes) => world.bookings.put(bookings.altered(booking, changes)),
  };
}

export const hotelbeds: StandIn<{ baseUrl: string; apiKey: string; secret: string }> = {
  path: HOTELBEDS_PATH,
  account: (url, derive) => ({
    baseUrl: url + HOTELBEDS_PATH,
    apiKey: derive("hotelbeds key"),
    secret: derive("hotelbeds secret"),
  }),
  variables: ({ baseUrl, apiKey, secret }) => ({
    HOTELBEDS_BASE_URL: baseUrl,
    HOTELBEDS_API_KEY: apiKey,
    HOTELBEDS_SECRET: secret,
  }),
  rates: RATES,
  open(world, account): Provider {
    const bookings = officeOf(world);
    return {
      protocol: new HotelbedsProtocol(world, account),
      bookings,
      catchUp: () => answerRequests(world, bookings),
    };
  },
};
