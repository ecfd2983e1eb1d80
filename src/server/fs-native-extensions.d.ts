// 1.6.0 ships its own types, but crashes Node 20 as it loads.
declare module "fs-native-extensions" {
  export function tryLock(fd: number): boolean;
  export function waitForLock(fd: number): Promise<void>;
  export function waitForLockSync(fd: number, options?: { shared: boolean }): void;
}
