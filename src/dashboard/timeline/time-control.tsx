import { type ComponentProps, type ReactNode, useId } from "react";
import { formatTime } from "@/contract/time";
import { Button } from "../ui/button";
import { cn } from "../ui/cn";
import { showTime } from "../ui/format";
import { Input } from "../ui/inputs";

interface Props {
  label: string;
  question: string;
  time: number;
  isNow: boolean;
  /** Null goes back to the present. */
  onChange(time: number | null): void;
  slider: Pick<ComponentProps<"input">, "min" | "max" | "step" | "value" | "className">;
  onSlide(value: number): void;
}

export function TimeControl({ label, question, time, isNow, onChange, slider, onSlide }: Props): ReactNode {
  const id = useId();
  const onReadersClock = formatTime(time, -new Date(time).getTimezoneOffset()).slice(0, 16);
  function type(text: string): void {
    const typed = new Date(text).getTime();
    if (Number.isFinite(typed)) onChange(typed);
  }
  return (
    <div className="flex min-w-0 flex-col gap-2.5 rounded-lg border bg-card px-4 py-3">
      <div className="flex flex-wrap items-center gap-2">
        <div className="min-w-36 flex-1">
          <label htmlFor={id} className="font-semibold">
            {label}
          </label>
          <p className="text-muted-foreground text-xs">{question}</p>
        </div>
        <Input
          id={id}
          type="datetime-local"
          max="9998-12-31T23:59"
          className="w-auto"
          value={onReadersClock}
          onChange={(event) => type(event.target.value)}
        />
        <Button aria-label={`${label} now`} disabled={isNow} onClick={() => onChange(null)}>
          Now
        </Button>
      </div>
      <input
        type="range"
        aria-label={`Move ${label.toLowerCase()}`}
        aria-valuetext={showTime(time)}
        {...slider}
        className={cn("w-full", slider.className)}
        onChange={(event) => onSlide(event.target.valueAsNumber)}
      />
    </div>
  );
}
