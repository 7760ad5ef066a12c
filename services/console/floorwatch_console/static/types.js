// The types of incident.

export const HEALTH_TYPES = ["fall", "collapse", "person_down", "distress"];
export const CONDUCT_TYPES = [
  "fight", "climbing", "phone_use", "vehicle_on_walkway", "restricted_zone", "running", "no_mask",
  "oversized_object", "crowding", "own_class",
];

export const isOfHealth = ({ type }) => HEALTH_TYPES.includes(type);
