// What the community typings need to be told about this module, and what they lack.

import type { SeatHistory, Seats, Table } from "./core/world.mjs";

declare module "fvtt-types/configuration" {
  interface AssumeHookRan {
    ready: never;
  }

  interface RequiredModules {
    rollseal: true;
  }

  interface SettingConfig {
    "rollseal.table": Partial<Table>;
    "rollseal.seats": Seats;
    "rollseal.history": Partial<SeatHistory>;
    "rollseal.cut": boolean;
    "rollseal.outage": "local" | "block";
    /** Foundry 14's name for "core.rollMode". */
    "core.messageMode": string;
  }

  namespace Hooks {
    interface HookConfig {
      getChatMessageContextOptions: (log: unknown, entries: object[]) => void;
    }
  }

  interface FlagConfig {
    ChatMessage: { rollseal?: { receipt?: string } };
  }
}

declare global {
  var libWrapper:
    | { register(module: string, target: string, wrapper: Function, type: "MIXED"): number }
    | undefined;
}
