import { run } from './process.mjs';
import { sources } from './sources.mjs';
import { installPackages, useNativeTools } from './toolchain.mjs';

installPackages();
useNativeTools();
run('clang-format', ['-i', ...sources('*.cpp', '*.h')]);
run('npx', ['biome', 'check', '--write']);
