import { Check, ChevronsUpDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";

interface MenuProps {
  label: string;
  icon: ReactNode;
  current: string;
  children: ReactNode;
}

export function Menu({ label, icon, current, children }: MenuProps): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger
        aria-label={`${label}: ${current}`}
        className="flex h-9 w-full shrink-0 items-center gap-2 rounded-md border bg-card px-2.5 text-left font-medium shadow-xs hover:bg-muted"
      >
        <span className="text-muted-foreground">{icon}</span>
        <span className="flex-1 truncate">{current}</span>
        <ChevronsUpDown className="text-muted-foreground" />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          sideOffset={4}
          className="z-50 max-h-96 w-(--radix-dropdown-menu-trigger-width) overflow-y-auto rounded-lg border bg-card p-1 shadow-lg outline-none"
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function MenuItem(props: {
  icon?: ReactNode;
  isChosen?: boolean;
  onSelect(): void;
  children: string;
}): ReactNode {
  return (
    <DropdownMenu.Item
      onSelect={() => props.onSelect()}
      className="flex h-8 cursor-pointer items-center gap-2 rounded-md px-2 outline-none data-highlighted:bg-muted"
    >
      {props.icon}
      <span className="flex-1 truncate">{props.children}</span>
      {props.isChosen && <Check aria-label="chosen" className="text-primary" />}
    </DropdownMenu.Item>
  );
}

export function MenuRule(): ReactNode {
  return <DropdownMenu.Separator className="my-1 h-px bg-border" />;
}
