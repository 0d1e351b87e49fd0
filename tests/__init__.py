"""This file keeps a package called tests, which some libraries install by mistake, from hiding ours."""
