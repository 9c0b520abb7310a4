// A window that is given on top of another: a request's on its preset's, or a ring's on the request's.
import { isRecord } from '../digest';

const partsOf = (window: unknown): Record<string, unknown> => (isRecord(window) ? window : { weekly: window });

/**
 * A window with weekly ranges or one date replaces the one beneath, and any other is added to it. The freezes of both
 * hold. Neither window need have been checked yet.
 */
export function windowOnTopOf<Window>(beneath: Window | undefined, own: Window | undefined): Window | undefined {
  if (beneath === undefined || own === undefined) return own ?? beneath;
  const [lower, upper] = [partsOf(beneath), partsOf(own)];
  const replaces = upper.weekly !== undefined || (upper.from !== undefined && upper.until !== undefined);
  if (replaces && lower.except === undefined) return own;
  // A request that is started again may already have the freezes of its preset.
  const freezes = new Map([lower.except ?? [], upper.except ?? []].flat().map((one) => [JSON.stringify(one), one]));
  return { ...(!replaces && lower), ...upper, ...(freezes.size > 0 && { except: [...freezes.values()] }) } as Window;
}
