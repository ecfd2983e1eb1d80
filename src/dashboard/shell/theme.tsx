"use client";

import { ThemeProvider } from "next-themes";
import type { ReactNode } from "react";

export function Theme({ children }: { children: ReactNode }): ReactNode {
  return <ThemeProvider attribute="class">{children}</ThemeProvider>;
}
