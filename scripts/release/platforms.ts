export const ARCHITECTURES = ['amd64', 'arm64'];
export const PLATFORMS = ARCHITECTURES.map((architecture) => `linux/${architecture}`);

/** The flags with which skopeo takes this architecture's image from an index. */
export function selecting(architecture: string): string[] {
  return ['--override-os=linux', `--override-arch=${architecture}`];
}
