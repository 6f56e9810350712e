//! What a card is, and how it is doing.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use cudarc::driver::sys::CUdevice_attribute::*;
use cudarc::driver::{result, sys};
use itertools::Itertools;
use nvml_wrapper::Nvml;
use nvml_wrapper::bitmasks::device::ThrottleReasons;
use nvml_wrapper::enum_wrappers::device::Clock;

use super::{Error, Result};
use crate::journal::Card;

/// The first with every call that is made here.
const OLDEST_DRIVER: i32 = 12080;

/// Every visible card, or why there is none. It starts the driver, and no context.
pub fn identify() -> std::result::Result<Vec<Card>, String> {
    // SAFETY: this only tries to open the driver's library.
    if !unsafe { sys::is_culib_present() } {
        return Err("no NVIDIA driver is installed".to_owned());
    }
    let mut version = 0;
    // SAFETY: the library is there, every version of it has this call, and the pointer is to a live integer.
    unsafe { sys::cuDriverGetVersion(&mut version) }
        .result()
        .map_err(|error| format!("the driver is unusable: {:?}", error.0))?;
    let cuda = format!("CUDA {}.{}", version / 1000, version % 1000 / 10);
    if version < OLDEST_DRIVER {
        return Err(format!(
            "the NVIDIA driver is for {cuda}, which is too old: install version 570 (CUDA 12.8) or newer"
        ));
    }
    let cards = || {
        result::init()?;
        (0..result::device::get_count()?)
            .map(|ordinal| describe(result::device::get(ordinal)?, &cuda))
            .collect::<Result<_>>()
    };
    cards().map_err(|error: Error| error.to_string())
}

fn describe(device: sys::CUdevice, driver: &str) -> Result<Card> {
    let get = |name| attribute(device, name);
    let uuid = result::device::get_uuid(device)?.bytes.map(|byte| format!("{byte:02x}"));
    Ok(Card {
        name: result::device::get_name(device)?,
        uuid: format!("GPU-{}", [0..4, 4..6, 6..8, 8..10, 10..16].map(|part| uuid[part].concat()).join("-")),
        arch: format!(
            "sm_{}{}",
            get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
            get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?
        ),
        driver: driver.to_owned(),
        sm_count: get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        // SAFETY: the device comes from the driver.
        memory_bytes: unsafe { result::device::total_mem(device) }? as u64,
        l2_bytes: get(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?.into(),
        max_sm_clock_mhz: get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)? / 1000,
        memory_clock_mhz: get(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)? / 1000,
        other_processes: None,
        limits: None,
    })
}

pub(super) fn attribute(device: sys::CUdevice, name: sys::CUdevice_attribute) -> Result<u32> {
    // SAFETY: the device comes from the driver.
    Ok(unsafe { result::device::get_attribute(device, name) }? as u32)
}

/// The multiprocessors' clock in MHz, and why it is being held down.
type Reading = (Option<u32>, Option<String>);

/// A card's state through NVML, which only reads it. Everything is `None` where NVML is missing.
pub struct Health {
    nvml: Option<Nvml>,
    uuid: String,
    last: RefCell<Option<(Instant, Reading)>>,
}

impl Health {
    /// A reading costs about as much as a small point, so it is reused for this long.
    const FRESH: Duration = Duration::from_millis(50);

    pub fn new(card: &Card) -> Self {
        Self { nvml: Nvml::init().ok(), uuid: card.uuid.clone(), last: RefCell::default() }
    }

    fn device(&self) -> Option<nvml_wrapper::Device<'_>> {
        self.nvml.as_ref()?.device_by_uuid(&*self.uuid).ok()
    }

    /// Adds what only NVML knows, once this process has its context on the card.
    pub fn complete(&self, card: &mut Card) {
        if let Some(version) = self.nvml.as_ref().and_then(|nvml| nvml.sys_driver_version().ok()) {
            card.driver = format!("{version} ({})", card.driver);
        }
        let processes = self.device().and_then(|device| device.running_compute_processes().ok());
        card.other_processes = processes.and_then(|processes| processes.len().checked_sub(1));
    }

    pub fn read(&self) -> Reading {
        let mut last = self.last.borrow_mut();
        last.take_if(|(when, _)| when.elapsed() > Self::FRESH);
        last.get_or_insert_with(|| (Instant::now(), self.fresh_reading().unwrap_or_default())).1.clone()
    }

    fn fresh_reading(&self) -> Option<Reading> {
        let device = self.device()?;
        let active = device.current_throttle_reasons().unwrap_or(ThrottleReasons::NONE);
        let causes = [
            (ThrottleReasons::SW_POWER_CAP | ThrottleReasons::HW_POWER_BRAKE_SLOWDOWN, "power"),
            (ThrottleReasons::SW_THERMAL_SLOWDOWN | ThrottleReasons::HW_THERMAL_SLOWDOWN, "heat"),
            (ThrottleReasons::HW_SLOWDOWN, "a hardware slowdown"),
        ];
        let causes =
            causes.iter().filter(|(reasons, _)| active.intersects(*reasons)).map(|cause| cause.1).join(" and ");
        Some((device.clock_info(Clock::SM).ok(), (!causes.is_empty()).then_some(causes)))
    }
}
