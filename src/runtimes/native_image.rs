//! GraalVM's native images. Their logs look like HotSpot's, but few of its flags apply.

use super::{Case, Profile, Treatment};
use crate::analysis::findings::Words;
use crate::model::Track;

pub struct NativeImage;

impl Profile for NativeImage {
    fn covers(&self, track: &Track) -> bool {
        track.settings.native_image
    }

    fn words(&self, _: &Track) -> Words {
        const VERBOSE: &str = "Run the image with -XX:+PrintGC -XX:+VerboseGC.";
        Words {
            record_heap_sizes: VERBOSE,
            record_generations: VERBOSE,
            record_phases: "A native image logs none that mmuscope reads.",
            ..Words::NEUTRAL
        }
    }

    fn treat(&self, case: &Case<'_>) -> Option<Treatment> {
        (case.problem.is_lack_of_room() || case.problem.is_frequency()).then(|| {
            Treatment::advice(
                "Give the image a larger heap with -Xmx on its command line, or keep less alive. \
                 Its collector is chosen when it is built, with native-image --gc.",
            )
        })
    }
}
