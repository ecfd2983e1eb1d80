import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Theme } from "@/dashboard/shell/theme";
import "./styles.css";

export const metadata: Metadata = { title: { template: "%s · Soda", default: "Soda" } };

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en" suppressHydrationWarning>
      <body>
        <Theme>{children}</Theme>
      </body>
    </html>
  );
}
