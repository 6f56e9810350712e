//! A point's `[measure]` settings.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::spec::{self, At, Result};
use crate::value::{Axes, Value};

const MOST_SAMPLES: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Timer {
    Cupti,
    GatedEvents,
    Events,
    Graph,
    HostSync,
    Host,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Cache {
    Cold,
    Warm,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    pub timer: Timer,
    pub cache: Cache,
    /// 0 asks for a fresh process for each sample.
    pub warmup: u32,
    pub precision: f64,
    pub budget_s: f64,
    pub min_samples: usize,
    pub max_samples: usize,
    pub timeout_s: f64,
}

impl Measure {
    /// `axes` holds the settings that are swept.
    pub(super) fn new(spec: &spec::Measure, axes: &Axes) -> Result<Self> {
        let [timer, cache, warmup] = spec.swept().map(|(name, axis)| {
            let axis = axis.as_ref()?;
            Some(axis.place.at(axes.get(name).or(axis.rows[0].first())?))
        });
        let count = |count: &Option<At<usize>>| match count {
            Some(count) if !(1..=MOST_SAMPLES).contains(&count.value) => {
                Err(count.place.error(format!("a count of samples is from 1 to {MOST_SAMPLES}")))
            }
            count => Ok(count.as_deref().copied()),
        };
        let (least, most) = (count(&spec.min_samples)?, count(&spec.max_samples)?);
        let min_samples = least.unwrap_or(most.unwrap_or(3).min(3));
        if let Some(most) = spec.max_samples.as_ref().filter(|most| most.value < min_samples) {
            return Err(most.place.error("`max_samples` is under `min_samples`"));
        }
        Ok(Self {
            timer: timer.map_or(Ok(Timer::Cupti), |timer| named("timer", &timer))?,
            cache: cache.map_or(Ok(Cache::Cold), |cache| named("cache state", &cache))?,
            warmup: warmup.map_or(Ok(1), |warmup| launches(&warmup))?,
            precision: positive(&spec.precision, 0.01)?,
            budget_s: positive(&spec.budget_s, 0.5)?,
            min_samples,
            max_samples: most.unwrap_or(min_samples.max(1000)),
            timeout_s: positive(&spec.timeout_s, 10.0)?,
        })
    }
}

fn named<T: FromStr + VariantNames>(what: &str, value: &At<&Value>) -> Result<T> {
    let name = value.to_string();
    name.parse().map_err(|_| value.place.unknown(what, &name, T::VARIANTS))
}

fn launches(value: &At<&Value>) -> Result<u32> {
    let count =
        if value.to_string() == "none" { Some(0) } else { value.as_whole().and_then(|count| count.try_into().ok()) };
    count.ok_or_else(|| value.place.error("`warmup` is a count of launches, or \"none\""))
}

fn positive(setting: &Option<At<f64>>, default: f64) -> Result<f64> {
    match setting {
        Some(value) if !(value.value > 0.0 && value.value <= 1e6) => {
            Err(value.place.error("this must be above 0, and at most 1e6"))
        }
        setting => Ok(setting.as_deref().copied().unwrap_or(default)),
    }
}
