// Stands in for the module through which code finds dist/, in the suites that do not build, where it may be stale.
throw new Error('This test needs the built bundles. Give its file the suffix .built.test.ts or .slow.test.ts.');
