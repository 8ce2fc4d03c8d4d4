//! Made-up services, whose slow requests have known causes.
