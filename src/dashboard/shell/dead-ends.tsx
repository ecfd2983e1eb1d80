"use client";

import { Compass, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { withBasePath } from "@/contract/base-path";
import { Button } from "../ui/button";
import { Empty } from "../ui/states";

export function NotFoundPage(): ReactNode {
  const home = (
    <Button asChild>
      <a href={withBasePath("/")}>Go to the dashboard</a>
    </Button>
  );
  return (
    <main className="flex min-h-dvh">
      <Empty icon={Compass} title="There is no such page" action={home}>
        Check the address.
      </Empty>
    </main>
  );
}

export function ErrorPage(): ReactNode {
  return (
    <main className="flex min-h-dvh">
      <Empty
        icon={TriangleAlert}
        title="This page failed"
        action={<Button onClick={() => location.reload()}>Try again</Button>}
      >
        If it fails again, check that Soda can reach its database. The server's log has the cause.
      </Empty>
    </main>
  );
}
