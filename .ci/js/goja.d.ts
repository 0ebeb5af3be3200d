declare var module: { exports: any };
