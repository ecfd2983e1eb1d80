import type { ReactNode } from "react";

export function Logo(): ReactNode {
  return (
    <span className="flex items-center gap-2 font-semibold text-base tracking-tight">
      <svg viewBox="0 0 32 32" aria-hidden className="size-5 fill-primary" role="presentation">
        <circle cx="12" cy="21" r="9" />
        <circle cx="25" cy="11" r="5" />
        <circle cx="15" cy="5" r="3" />
      </svg>
      Soda
    </span>
  );
}
